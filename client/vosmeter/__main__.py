from vosmeter.cli import main

main()
