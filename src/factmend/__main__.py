from factmend.cli.app import main

main()
