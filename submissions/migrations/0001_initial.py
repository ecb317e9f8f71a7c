import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('challenge', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Evaluation',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('signature', models.TextField()),
                ('counts', models.JSONField(help_text='Per document and label, as `scoring.Counts` writes them.')),
                ('precision', models.FloatField()),
                ('recall', models.FloatField()),
                ('f1', models.FloatField(help_text="The format's primary metric, unrounded.")),
                ('created_at', models.DateTimeField()),
                ('gold', models.ManyToManyField(related_name='evaluations', to='challenge.datasetversion')),
            ],
            options={
                'ordering': ['pk'],
            },
        ),
        migrations.CreateModel(
            name='Rescore',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('status', models.CharField(choices=[('open', 'Open'), ('applied', 'Applied'), ('dropped', 'Dropped')], default='open', max_length=10)),
                ('created_at', models.DateTimeField()),
                ('closed_at', models.DateTimeField(blank=True, null=True)),
                ('dataset', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='rescores', to='challenge.dataset')),
                ('version', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to='challenge.datasetversion')),
            ],
            options={
                'verbose_name': 'gold correction',
                'ordering': ['-pk'],
            },
        ),
        migrations.CreateModel(
            name='Run',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('work', models.CharField(choices=[('none', 'None'), ('queued', 'Queued'), ('running', 'Running'), ('done', 'Done'), ('failed', 'Failed')], db_index=True, default='none', editable=False, max_length=10)),
                ('attempts', models.PositiveSmallIntegerField(default=0, editable=False)),
                ('held_until', models.DateTimeField(editable=False, null=True)),
                ('error', models.TextField(blank=True, editable=False)),
                ('received_at', models.DateTimeField(help_text='When its last byte arrived.')),
                ('status', models.CharField(choices=[('received', 'Being checked'), ('invalid', 'Failed the check'), ('over_limit', 'Over the limit'), ('counted', 'Counted'), ('late', 'Late'), ('withdrawn', 'Withdrawn'), ('disqualified', 'Disqualified'), ('unofficial', 'Unofficial'), ('baseline', 'Baseline')], db_index=True, default='received', max_length=15)),
                ('status_reason', models.TextField(blank=True)),
                ('slot', models.PositiveSmallIntegerField(blank=True, null=True)),
                ('problems', models.JSONField(blank=True, default=list, help_text='They may quote notes.')),
                ('name', models.CharField(blank=True, max_length=80)),
                ('description', models.TextField(blank=True)),
                ('answers', models.JSONField(blank=True, default=dict, help_text='By question name: a list of choices, or text.')),
                ('private_resources', models.TextField(blank=True)),
                ('track_override', models.CharField(blank=True, choices=[('public', 'Public resources'), ('private', 'Private resources'), ('all', 'All systems')], max_length=10)),
                ('evaluation', models.OneToOneField(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='submissions.evaluation')),
                ('file', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to='challenge.storedfile')),
                ('resources', models.ManyToManyField(blank=True, related_name='runs', to='challenge.resource')),
                ('task', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='runs', to='challenge.task')),
                ('team', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='runs', to='challenge.team')),
                ('uploaded_by', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'ordering': ['received_at', 'pk'],
            },
        ),
        migrations.CreateModel(
            name='RescoreItem',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('work', models.CharField(choices=[('none', 'None'), ('queued', 'Queued'), ('running', 'Running'), ('done', 'Done'), ('failed', 'Failed')], db_index=True, default='none', editable=False, max_length=10)),
                ('attempts', models.PositiveSmallIntegerField(default=0, editable=False)),
                ('held_until', models.DateTimeField(editable=False, null=True)),
                ('error', models.TextField(blank=True, editable=False)),
                ('after', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='submissions.evaluation')),
                ('before', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='submissions.evaluation')),
                ('rescore', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='items', to='submissions.rescore')),
                ('run', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to='submissions.run')),
            ],
            options={
                'ordering': ['pk'],
            },
        ),
        migrations.AddField(
            model_name='evaluation',
            name='run',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='evaluations', to='submissions.run'),
        ),
        migrations.CreateModel(
            name='Edition',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('work', models.CharField(choices=[('none', 'None'), ('queued', 'Queued'), ('running', 'Running'), ('done', 'Done'), ('failed', 'Failed')], db_index=True, default='none', editable=False, max_length=10)),
                ('attempts', models.PositiveSmallIntegerField(default=0, editable=False)),
                ('held_until', models.DateTimeField(editable=False, null=True)),
                ('error', models.TextField(blank=True, editable=False)),
                ('number', models.PositiveIntegerField(blank=True, help_text='Given when it is published.', null=True)),
                ('note', models.TextField(blank=True, help_text='Public: what was corrected.')),
                ('created_at', models.DateTimeField()),
                ('built_at', models.DateTimeField(blank=True, null=True)),
                ('published_at', models.DateTimeField(blank=True, null=True)),
                ('announced', models.BooleanField(default=False)),
                ('fingerprint', models.CharField(blank=True, help_text='Of the inputs that it was built from.', max_length=64)),
                ('wanted', models.CharField(blank=True, help_text='Of the inputs when it was last queued.', max_length=64)),
                ('checked', models.CharField(blank=True, help_text="What the worker's round last saw.", max_length=64)),
                ('build', models.CharField(blank=True, help_text='Random, and new with every build.', max_length=32)),
                ('board', models.JSONField(default=dict, help_text='The runs with their names, scores and ranks.')),
                ('tests', models.JSONField(default=dict, help_text='By track: the pairs of teams, and the distribution of ranks.')),
                ('differences', models.JSONField(default=dict, help_text='For every two runs, their interval and p.')),
                ('analysis', models.JSONField(default=dict, help_text="The top teams' breakdowns, and the corpus tables.")),
                ('counts', models.BinaryField(default=bytes, help_text='A zip of per-document counts without names.')),
                ('pseudonyms', models.JSONField(default=dict, help_text='By team: those that later editions brought.')),
                ('task', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='editions', to='challenge.task')),
                ('evaluations', models.ManyToManyField(related_name='editions', to='submissions.evaluation')),
            ],
            options={
                'ordering': ['pk'],
                'constraints': [models.UniqueConstraint(fields=('task', 'number'), name='one_edition_per_number'), models.UniqueConstraint(condition=models.Q(('number', None)), fields=('task',), name='one_draft_per_task'), models.CheckConstraint(condition=models.Q(models.Q(('number', None), ('published_at', None)), models.Q(('number__isnull', False), ('published_at__isnull', False)), _connector='OR'), name='published_editions_have_a_number')],
            },
        ),
        migrations.AddConstraint(
            model_name='rescore',
            constraint=models.UniqueConstraint(condition=models.Q(('status', 'open')), fields=('dataset',), name='one_open_correction'),
        ),
        migrations.AddConstraint(
            model_name='run',
            constraint=models.UniqueConstraint(fields=('team', 'task', 'slot'), name='one_run_per_slot'),
        ),
        migrations.AddConstraint(
            model_name='run',
            constraint=models.CheckConstraint(condition=models.Q(models.Q(('status', 'counted'), _negated=True), models.Q(('slot__isnull', False), ('team__isnull', False)), _connector='OR'), name='counted_runs_have_a_slot'),
        ),
        migrations.AddConstraint(
            model_name='rescoreitem',
            constraint=models.UniqueConstraint(fields=('rescore', 'run'), name='one_item_per_run'),
        ),
    ]
