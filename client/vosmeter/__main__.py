"""`python -m vosmeter`: the command line."""

from vosmeter.cli import main

main()
