"""Has the log's checkpoints cosigned by witnesses, off the path of any command."""
