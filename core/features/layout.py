"""The sizes on which the backbone, the model and the views agree."""

REGION_GRID = 3
REGIONS = REGION_GRID**2
