"""Tokens as published caption scores count them: Stanford's PTB tokeniser in lower case, less COCO's punctuation."""

import re

_ABBREVIATIONS = """mr mrs ms dr prof st mt jr sr vs etc inc co corp ltd bros dept ave blvd rd ft gen gov sen
    rep rev sgt lt col capt univ jan feb mar apr jun jul aug sep sept oct nov dec"""
_CLITIC = r"'(?:s|m|d|re|ve|ll)"
_ALPHANUMERIC = r"[^\W_]"
_TOKEN = re.compile(
    rf"""
    (?:{"|".join(_ABBREVIATIONS.split())})\.(?![^\W\d_])
    | [a-z](?:\.[a-z])+(?:\.|(?!\w))(?![^\W\d_])                       # u.s. and a.m.
    | [a-z]\.(?![^\W\d_])                                              # an initial
    | (?:can(?=not\b)|gon(?=na\b)|wan(?=na\b)|got(?=ta\b)|gim(?=me\b)|lem(?=me\b))(?=\w+(?![\w-]))
    | [a-z]+(?=n't(?![a-z])) | n't(?![a-z]) | {_CLITIC}(?![a-z])
    | 'n' | 'n(?!\w) | 'em\b | 'till?\b | 'cause\b | '[2-9]0s | ma'am | y'(?=all\b)
    | [^\W\d_]{_ALPHANUMERIC}*(?:[.!?][^\W\d_]{_ALPHANUMERIC}*)+(?:-{_ALPHANUMERIC}+)*  # a space was left out
    | {_ALPHANUMERIC}[a-z0-9.,]*(?<=[.,]\w)\w*(?:-{_ALPHANUMERIC}+)+   # 1.5-litre
    | (?<!\w)[-+]?\d*(?:[.,:]\d+)+ | (?<!\w)[-+]\d+
    | (?:[dol]'(?={_ALPHANUMERIC}{{2}}))?{_ALPHANUMERIC}+(?:[-_/](?:[dol]'(?={_ALPHANUMERIC}{{2}}))?{_ALPHANUMERIC}+)*
    | </?[a-z][a-z0-9_:.-]*>                                           # <unk>
    | [:;=]-?[()\[\]](?![a-z])                                         # a smiley
    | [#@][a-z]\w* | [?!]+ | \*+ | \.{{3,}} | -+ | _+ | \S
    """,
    re.VERBOSE,
)
_COMPANY = re.compile(r"\b[A-Z]+(?:&[A-Z]+)+")  # AT&T stays whole only in capitals
_AMPERSAND = "\N{LATIN SMALL LETTER ET}"
_DROPPED = re.compile(r"""[.?!,:;'"`]|\.{3,}|-+""")
_TYPOGRAPHY = str.maketrans(
    {"\u2018": "'", "\u2019": "'", "\u201c": '"', "\u201d": '"', "\u2013": " -- ", "\u2014": " -- ", "\u2026": "..."}
)
# COCO means to drop brackets too, but lists them in capitals.
_RENAMED = {"[": "-lsb-", "]": "-rsb-", "{": "-lcb-", "}": "-rcb-", "£": "#", "€": "$"}
_INSIDE_TOKENS = str.maketrans({"(": "-lrb-", ")": "-rrb-", _AMPERSAND: "&"})
_SPLIT_WORDS = frozenset({"cannot", "gonna", "wanna", "gotta", "gimme", "lemme"})


def treebank_tokens(text: str) -> list[str]:
    tokens = []
    for chunk in text.split():
        word = chunk.lower()
        if word.isalpha() and word not in _SPLIT_WORDS:  # nearly all are
            tokens.append(word)
        else:
            chunk = _COMPANY.sub(lambda name: f"{name[0].replace('&', _AMPERSAND)} ", chunk.replace("&amp;", "&"))
            found = _TOKEN.findall(chunk.lower().translate(_TYPOGRAPHY))
            tokens += [
                _RENAMED.get(token) or token.translate(_INSIDE_TOKENS)
                for token in found
                if not _DROPPED.fullmatch(token)
            ]
    return tokens
