"""Makes `python -m sharedtask` the same as the `sharedtask` command."""

from sharedtask.cli import main

raise SystemExit(main())
