from thread_reader.cli import main

main()
