"""Caption metrics, on the scale that papers print (CIDEr 77.7, not 0.777)."""
