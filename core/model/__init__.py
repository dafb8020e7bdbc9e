"""The trainable network: concepts, fusion, SASM, the decoder, and the search over its words.

Shapes: B videos, T keyframes, R regions a keyframe, E backbone width, K concept width, C model width, N scan state,
S sentences a video, L words a sentence, Q queries a video (words or beams), V vocabulary.
"""
