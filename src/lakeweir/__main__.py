from lakeweir.cli import main

main()
