#!/usr/bin/env python3
"""Tables and plots, with errors, from the outputs of lqcd."""

import shlex
import sys
from pathlib import Path

if __name__ == "__main__":
    try:
        from lqcd_analysis.command_line import main
    except ImportError as error:
        requirements = str(Path(__file__).resolve().with_name("requirements.txt"))
        command = [sys.executable, "-m", "pip", "install", "-r", requirements]
        sys.exit(
            f"{error}. The analysis needs Python 3.10 or later, with pyerrors. To install that:\n"
            f"  {' '.join(map(shlex.quote, command))}"
        )
    main()
