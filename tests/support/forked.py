"""The command as a function, which a forked process can import by name."""

import os
import sys

from mirlink.cli.main import main


def mirlink(home, log, *arguments):
    os.dup2(os.open(log, os.O_WRONLY | os.O_APPEND | os.O_CREAT), 2)
    os.environ["MIRLINK_HOME"], sys.argv = str(home), ["mirlink", *map(str, arguments)]
    main()
