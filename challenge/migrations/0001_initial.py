import challenge.models.challenges
import django.core.validators
import django.db.models.deletion
import django.db.models.functions.text
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
    ]

    operations = [
        migrations.CreateModel(
            name='Agreement',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.SlugField(help_text='Used in addresses and in the definition file, such as test-data.')),
                ('title', models.CharField(blank=True, help_text='Empty: made from the name.', max_length=200)),
                ('evidence', models.BooleanField(default=False, help_text='Signers also upload a PDF, which a reviewer accepts or rejects.', verbose_name='needs evidence')),
                ('oldest_valid_version', models.PositiveIntegerField(default=1, editable=False)),
            ],
            options={
                'ordering': ['pk'],
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Heartbeat',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('host', models.CharField(max_length=255, unique=True)),
                ('at', models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name='User',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('password', models.CharField(max_length=128, verbose_name='password')),
                ('last_login', models.DateTimeField(blank=True, null=True, verbose_name='last login')),
                ('email', models.EmailField(max_length=254, unique=True)),
                ('name', models.CharField(blank=True, max_length=150)),
                ('is_active', models.BooleanField(default=True, verbose_name='active')),
                ('is_superuser', models.BooleanField(default=False, help_text='Creates challenges and is an organizer of all of them.', verbose_name='site administrator')),
                ('date_joined', models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                'ordering': ['email'],
                'constraints': [models.UniqueConstraint(django.db.models.functions.text.Lower('email'), name='one_account_per_email')],
            },
        ),
        migrations.CreateModel(
            name='AgreementVersion',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField()),
                ('text', models.TextField()),
                ('evidence', models.BooleanField(default=False, help_text='Whether signing this version needed evidence.')),
                ('created_at', models.DateTimeField()),
                ('agreement', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='versions', to='challenge.agreement')),
            ],
            options={
                'ordering': ['number'],
            },
        ),
        migrations.CreateModel(
            name='ApiToken',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=80)),
                ('digest', models.CharField(max_length=64, unique=True)),
                ('ending', models.CharField(help_text="The token's last characters, to recognize it by.", max_length=4)),
                ('created_at', models.DateTimeField()),
                ('revoked_at', models.DateTimeField(blank=True, null=True)),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='tokens', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'ordering': ['-pk'],
            },
        ),
        migrations.CreateModel(
            name='Challenge',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('slug', models.SlugField(help_text="The challenge's name in addresses, such as i2b2-2010.", unique=True)),
                ('title', models.CharField(max_length=200)),
                ('description', models.TextField(blank=True, help_text='Markdown.')),
                ('rules', models.TextField(blank=True, help_text='Markdown.')),
                ('timezone', models.CharField(default='UTC', max_length=64, validators=[challenge.models.challenges.validate_timezone], verbose_name='time zone')),
                ('status', models.CharField(choices=[('draft', 'Draft'), ('public', 'Public'), ('archived', 'Archived')], default='draft', max_length=10)),
                ('approve_teams', models.BooleanField(default=True, help_text="New teams wait for an organizer's approval.")),
                ('max_team_size', models.PositiveSmallIntegerField(blank=True, null=True, validators=[django.core.validators.MinValueValidator(1)])),
                ('whole_team_signs', models.BooleanField(default=False, help_text='Nobody in a team gets data or submits until every member has signed.')),
                ('require_description', models.BooleanField(default=False, help_text='Each run must describe its system.')),
                ('reminder_hours', models.PositiveSmallIntegerField(default=4, help_text='Teams with no counted run are reminded this long before a deadline. 0: never.')),
                ('purged_at', models.DateTimeField(editable=False, null=True)),
                ('former_organizers', models.ManyToManyField(editable=False, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'ordering': ['-pk'],
            },
        ),
        migrations.CreateModel(
            name='AuditEntry',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('at', models.DateTimeField()),
                ('action', models.CharField(max_length=60)),
                ('subject', models.TextField()),
                ('reason', models.TextField(blank=True)),
                ('actor', models.ForeignKey(blank=True, help_text='Empty: a command or the worker.', null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('challenge', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='audit', to='challenge.challenge')),
            ],
            options={
                'verbose_name_plural': 'audit log',
                'ordering': ['-pk'],
            },
        ),
        migrations.CreateModel(
            name='Announcement',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('title', models.CharField(max_length=200)),
                ('body', models.TextField(help_text='Markdown. It is also mailed, so quote no notes.')),
                ('audience', models.CharField(choices=[('public', 'Everyone'), ('participants', 'Participants only')], default='participants', max_length=15)),
                ('created_at', models.DateTimeField()),
                ('challenge', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='announcements', to='challenge.challenge')),
            ],
            options={
                'ordering': ['-pk'],
            },
        ),
        migrations.AddField(
            model_name='agreement',
            name='challenge',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='%(class)ss', to='challenge.challenge'),
        ),
        migrations.CreateModel(
            name='Dataset',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.SlugField(help_text='Used in addresses and in the definition file, such as test-data.')),
                ('title', models.CharField(blank=True, help_text='Empty: made from the name.', max_length=200)),
                ('source', models.CharField(blank=True, help_text='Where the notes come from, for corpus tables.', max_length=80)),
                ('part', models.CharField(blank=True, help_text='Such as train, dev or test, for corpus tables.', max_length=80)),
                ('agreements', models.ManyToManyField(blank=True, related_name='datasets', to='challenge.agreement')),
                ('challenge', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='%(class)ss', to='challenge.challenge')),
            ],
            options={
                'ordering': ['pk'],
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='DatasetVersion',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField()),
                ('kinds', models.JSONField(default=list, verbose_name='kinds of file')),
                ('changed_kinds', models.JSONField(default=list, help_text='Those that differ from the version that was in use.')),
                ('document_count', models.PositiveIntegerField(verbose_name='documents')),
                ('note', models.TextField(blank=True, verbose_name='change note')),
                ('created_at', models.DateTimeField()),
                ('dataset', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='versions', to='challenge.dataset')),
            ],
            options={
                'ordering': ['number'],
            },
        ),
        migrations.AddField(
            model_name='dataset',
            name='current',
            field=models.ForeignKey(editable=False, null=True, on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='challenge.datasetversion'),
        ),
        migrations.CreateModel(
            name='Document',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.TextField()),
                ('text_hash', models.CharField(max_length=64)),
                ('kinds', models.JSONField(default=list)),
                ('version', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='documents', to='challenge.datasetversion')),
            ],
        ),
        migrations.CreateModel(
            name='Mail',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('work', models.CharField(choices=[('none', 'None'), ('queued', 'Queued'), ('running', 'Running'), ('done', 'Done'), ('failed', 'Failed')], db_index=True, default='none', editable=False, max_length=10)),
                ('attempts', models.PositiveSmallIntegerField(default=0, editable=False)),
                ('held_until', models.DateTimeField(editable=False, null=True)),
                ('error', models.TextField(blank=True, editable=False)),
                ('key', models.CharField(max_length=200)),
                ('to', models.EmailField(max_length=254)),
                ('subject', models.CharField(max_length=255)),
                ('body', models.TextField()),
                ('secret', models.BooleanField(default=False, help_text='Holds a personal link: never shown, and erased once sent.')),
                ('created_at', models.DateTimeField()),
                ('challenge', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='mails', to='challenge.challenge')),
            ],
            options={
                'verbose_name_plural': 'outbox',
                'ordering': ['-pk'],
            },
        ),
        migrations.CreateModel(
            name='Milestone',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.SlugField(help_text='Used in addresses and in the definition file, such as test-data.')),
                ('title', models.CharField(blank=True, help_text='Empty: made from the name.', max_length=200)),
                ('at', models.DateTimeField(verbose_name='date and time')),
                ('offset', models.CharField(blank=True, help_text='Such as +24h or +30d. Hours are elapsed time; days keep the wall clock.', max_length=40)),
                ('moves', models.PositiveIntegerField(default=0, editable=False, help_text='How often it moved, for calendars.')),
                ('base', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.RESTRICT, related_name='followers', to='challenge.milestone', verbose_name='follows')),
                ('challenge', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='%(class)ss', to='challenge.challenge')),
            ],
            options={
                'ordering': ['at', 'pk'],
                'abstract': False,
            },
        ),
        migrations.AddField(
            model_name='challenge',
            name='registration_closes',
            field=models.ForeignKey(blank=True, help_text='Empty: the last deadline.', null=True, on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='challenge.milestone'),
        ),
        migrations.AddField(
            model_name='challenge',
            name='registration_opens',
            field=models.ForeignKey(blank=True, help_text='Empty: open at once.', null=True, on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='challenge.milestone'),
        ),
        migrations.AddField(
            model_name='challenge',
            name='resources_due',
            field=models.ForeignKey(blank=True, help_text='The cut-off for public resources. Setting it ranks a public and a private track.', null=True, on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='challenge.milestone'),
        ),
        migrations.CreateModel(
            name='Question',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.SlugField(help_text='Used in addresses and in the definition file, such as test-data.')),
                ('title', models.CharField(blank=True, help_text='Empty: made from the name.', max_length=200)),
                ('choices', models.JSONField(blank=True, default=list)),
                ('multiple', models.BooleanField(default=False, verbose_name='several answers allowed')),
                ('challenge', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='%(class)ss', to='challenge.challenge')),
            ],
            options={
                'ordering': ['pk'],
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Release',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.SlugField(help_text='Used in addresses and in the definition file, such as test-data.')),
                ('title', models.CharField(blank=True, help_text='Empty: made from the name.', max_length=200)),
                ('description', models.TextField(blank=True, help_text='Markdown.')),
                ('files', models.JSONField(default=list, verbose_name='kinds of file')),
                ('retracted_at', models.DateTimeField(editable=False, null=True)),
                ('retraction_reason', models.TextField(blank=True, editable=False)),
                ('at', models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='releases', to='challenge.milestone', verbose_name='opens at')),
                ('challenge', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='%(class)ss', to='challenge.challenge')),
                ('datasets', models.ManyToManyField(related_name='releases', to='challenge.dataset')),
            ],
            options={
                'ordering': ['pk'],
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Role',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('organizer', 'Organizer'), ('reviewer', 'Agreement reviewer')], max_length=10, verbose_name='role')),
                ('challenge', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='roles', to='challenge.challenge')),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='roles', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'ordering': ['pk'],
            },
        ),
        migrations.CreateModel(
            name='StoredFile',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('purpose', models.CharField(choices=[('dataset', 'Dataset'), ('release', 'Release'), ('evidence', 'Evidence'), ('run', 'Run')], max_length=10)),
                ('key', models.CharField(max_length=80, unique=True)),
                ('name', models.CharField(max_length=255, verbose_name='original name')),
                ('size', models.PositiveBigIntegerField()),
                ('sha256', models.CharField(db_index=True, max_length=64, verbose_name='SHA-256')),
                ('purged_at', models.DateTimeField(editable=False, null=True)),
                ('challenge', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='files', to='challenge.challenge')),
            ],
        ),
        migrations.CreateModel(
            name='Signature',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=150, verbose_name='typed name')),
                ('signed_at', models.DateTimeField()),
                ('status', models.CharField(choices=[('pending', 'Awaiting review'), ('accepted', 'Accepted'), ('rejected', 'Rejected'), ('revoked', 'Revoked')], max_length=10)),
                ('decided_at', models.DateTimeField(blank=True, null=True)),
                ('reason', models.TextField(blank=True)),
                ('decided_by', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='signatures', to=settings.AUTH_USER_MODEL)),
                ('version', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='signatures', to='challenge.agreementversion')),
                ('evidence', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='challenge.storedfile')),
            ],
            options={
                'ordering': ['pk'],
            },
        ),
        migrations.CreateModel(
            name='Package',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.CharField(max_length=64)),
                ('kinds', models.JSONField()),
                ('versions', models.ManyToManyField(related_name='packages', to='challenge.datasetversion')),
                ('release', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='packages', to='challenge.release')),
                ('file', models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='challenge.storedfile')),
            ],
        ),
        migrations.AddField(
            model_name='datasetversion',
            name='file',
            field=models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='challenge.storedfile'),
        ),
        migrations.CreateModel(
            name='Task',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.SlugField(help_text='Used in addresses and in the definition file, such as test-data.')),
                ('title', models.CharField(blank=True, help_text='Empty: made from the name.', max_length=200)),
                ('description', models.TextField(blank=True, help_text='Markdown.')),
                ('format', models.CharField(max_length=80)),
                ('options', models.JSONField(blank=True, default=dict)),
                ('max_runs', models.PositiveSmallIntegerField(default=3, validators=[django.core.validators.MinValueValidator(1)], verbose_name='runs per team')),
                ('feedback', models.CharField(choices=[('blind', 'Blind: scores are hidden until the results'), ('live', 'Live: scores and the leaderboard show at once')], default='blind', max_length=5)),
                ('practice', models.BooleanField(default=False, help_text='A rehearsal, whose gold may be public.')),
                ('unofficial_runs', models.BooleanField(default=False, help_text='Once the results are out, score further runs at once, outside the ranking.')),
                ('above_mean_only', models.BooleanField(default=False, help_text='The others count in the mean, median and spread. Editions that are already out stay as they are.', verbose_name='list only teams above the mean')),
                ('first_run_at', models.DateTimeField(editable=False, null=True)),
                ('scores_shown_at', models.DateTimeField(editable=False, null=True)),
                ('challenge', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='%(class)ss', to='challenge.challenge')),
                ('datasets', models.ManyToManyField(help_text='What runs are scored on.', related_name='tasks', to='challenge.dataset')),
                ('due', models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='challenge.milestone')),
                ('opens', models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='challenge.milestone')),
                ('results', models.ForeignKey(blank=True, help_text='Empty: published by hand.', null=True, on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='challenge.milestone')),
            ],
            options={
                'ordering': ['pk'],
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Team',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=80)),
                ('affiliation', models.CharField(blank=True, max_length=200)),
                ('pseudonym', models.CharField(blank=True, help_text='Shown in public results instead of the name.', max_length=80)),
                ('status', models.CharField(choices=[('pending', 'Awaiting approval'), ('approved', 'Approved'), ('rejected', 'Rejected'), ('disqualified', 'Disqualified')], default='pending', max_length=15)),
                ('status_reason', models.TextField(blank=True)),
                ('created_at', models.DateTimeField()),
                ('first_run_at', models.DateTimeField(editable=False, null=True)),
                ('challenge', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='teams', to='challenge.challenge')),
            ],
            options={
                'ordering': ['name'],
            },
        ),
        migrations.CreateModel(
            name='Resource',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=200)),
                ('reference', models.CharField(help_text='Where anyone can get it: an address or a citation.', max_length=500)),
                ('posted_at', models.DateTimeField()),
                ('proprietary', models.BooleanField(default=False)),
                ('reason', models.TextField(blank=True)),
                ('challenge', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='resources', to='challenge.challenge')),
                ('posted_by', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('team', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='resources', to='challenge.team')),
            ],
            options={
                'ordering': ['pk'],
            },
        ),
        migrations.CreateModel(
            name='Membership',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('is_lead', models.BooleanField(default=False, verbose_name='lead')),
                ('joined_at', models.DateTimeField()),
                ('left_at', models.DateTimeField(blank=True, null=True)),
                ('challenge', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='memberships', to='challenge.challenge')),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='memberships', to=settings.AUTH_USER_MODEL)),
                ('team', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='memberships', to='challenge.team')),
            ],
            options={
                'ordering': ['pk'],
            },
        ),
        migrations.CreateModel(
            name='Invitation',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('email', models.EmailField(max_length=254)),
                ('token', models.CharField(max_length=64, unique=True)),
                ('created_at', models.DateTimeField()),
                ('closed_at', models.DateTimeField(blank=True, help_text='When it was accepted or cancelled.', null=True)),
                ('invited_by', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('team', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='invitations', to='challenge.team')),
            ],
            options={
                'ordering': ['pk'],
            },
        ),
        migrations.CreateModel(
            name='Extension',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('until', models.DateTimeField()),
                ('reason', models.TextField()),
                ('task', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='extensions', to='challenge.task')),
                ('team', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='extensions', to='challenge.team')),
            ],
        ),
        migrations.CreateModel(
            name='Download',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('at', models.DateTimeField()),
                ('address', models.GenericIPAddressField(blank=True, null=True, verbose_name='IP address')),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='downloads', to=settings.AUTH_USER_MODEL)),
                ('package', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='downloads', to='challenge.package')),
                ('team', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='downloads', to='challenge.team')),
            ],
            options={
                'ordering': ['-pk'],
            },
        ),
        migrations.AddConstraint(
            model_name='agreementversion',
            constraint=models.UniqueConstraint(fields=('agreement', 'number'), name='one_agreement_text_per_number'),
        ),
        migrations.AddConstraint(
            model_name='agreement',
            constraint=models.UniqueConstraint(fields=('challenge', 'name'), name='one_agreement_per_name'),
        ),
        migrations.AddConstraint(
            model_name='dataset',
            constraint=models.UniqueConstraint(fields=('challenge', 'name'), name='one_dataset_per_name'),
        ),
        migrations.AddConstraint(
            model_name='mail',
            constraint=models.UniqueConstraint(fields=('key', 'to'), name='one_mail_per_occasion'),
        ),
        migrations.AddConstraint(
            model_name='milestone',
            constraint=models.UniqueConstraint(fields=('challenge', 'name'), name='one_milestone_per_name'),
        ),
        migrations.AddConstraint(
            model_name='question',
            constraint=models.UniqueConstraint(fields=('challenge', 'name'), name='one_question_per_name'),
        ),
        migrations.AddConstraint(
            model_name='release',
            constraint=models.UniqueConstraint(fields=('challenge', 'name'), name='one_release_per_name'),
        ),
        migrations.AddConstraint(
            model_name='role',
            constraint=models.UniqueConstraint(fields=('challenge', 'user'), name='one_role_per_person'),
        ),
        migrations.AddConstraint(
            model_name='signature',
            constraint=models.UniqueConstraint(condition=models.Q(('status__in', ['pending', 'accepted'])), fields=('version', 'user'), name='one_live_signature'),
        ),
        migrations.AddConstraint(
            model_name='package',
            constraint=models.UniqueConstraint(fields=('release', 'key'), name='one_package_per_content'),
        ),
        migrations.AddConstraint(
            model_name='datasetversion',
            constraint=models.UniqueConstraint(fields=('dataset', 'number'), name='one_dataset_version_per_number'),
        ),
        migrations.AddConstraint(
            model_name='task',
            constraint=models.UniqueConstraint(fields=('challenge', 'name'), name='one_task_per_name'),
        ),
        migrations.AddConstraint(
            model_name='team',
            constraint=models.UniqueConstraint(models.F('challenge'), django.db.models.functions.text.Lower('name'), name='one_team_per_name'),
        ),
        migrations.AddConstraint(
            model_name='membership',
            constraint=models.UniqueConstraint(condition=models.Q(('left_at', None)), fields=('challenge', 'user'), name='one_team_per_person'),
        ),
        migrations.AddConstraint(
            model_name='membership',
            constraint=models.UniqueConstraint(condition=models.Q(('is_lead', True), ('left_at', None)), fields=('team',), name='one_lead_per_team'),
        ),
        migrations.AddConstraint(
            model_name='invitation',
            constraint=models.UniqueConstraint(condition=models.Q(('closed_at', None)), fields=('team', 'email'), name='one_open_invitation'),
        ),
        migrations.AddConstraint(
            model_name='extension',
            constraint=models.UniqueConstraint(fields=('task', 'team'), name='one_extension_per_team'),
        ),
    ]
