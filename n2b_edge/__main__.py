from n2b_edge.cli.main import main

main()
