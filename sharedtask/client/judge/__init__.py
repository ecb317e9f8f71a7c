"""`sharedtask judge`: scores a task's runs with an organizer's own script, on the organizer's machine.

cli.py          the arguments
judge.py        claiming runs and reporting on them
workspace.py    the private folder, and what is downloaded and unpacked into it
script.py       running the script
scores.py       reading what it wrote
"""
