from sharedtask.cli import main

raise SystemExit(main())
