from graphtext.cli import main

main()
