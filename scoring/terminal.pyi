from scoring.cli.terminal import show_problems as show_problems
