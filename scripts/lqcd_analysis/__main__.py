"""python -m lqcd_analysis"""

from .command_line import main

main()
