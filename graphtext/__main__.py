from graphtext.app.cli import main

main()
