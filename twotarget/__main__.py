from twotarget.cli import main

main(prog_name="twotarget")
