"""What people and programs touch: the command line, the server and its page."""

import os

os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
