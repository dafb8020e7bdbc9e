"""The science: from a video file to a caption with its evidence. No Gradio, no SQLite."""

import os
import sys

# These libraries report usage unless told otherwise before they are imported.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]  # OpenVINO then uses its silent stub
