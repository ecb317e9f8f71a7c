"""Splits texts into words: as sacrebleu does for BLEU, and as rouge-score does, or for any script, for ROUGE."""

import unicodedata
from collections.abc import Callable
from functools import cache

Tokenizer = Callable[[str], list[str]]

#: Those of sacrebleu's tokenizers that need no further package or download.
BLEU_TOKENIZERS = ("13a", "intl", "zh", "char", "none")
ROUGE_TOKENIZERS = ("ascii", "unicode")

# For `bytes.translate`: all but the letters and digits of ASCII become spaces.
_ASCII_WORDS = bytes(byte if bytes([byte]).isalnum() else ord(" ") for byte in range(256))
# The scripts that put no spaces between words.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_UNICODE_WORD = rf"(?V1)[[{_UNSPACED}]&&[\p{{L}}\p{{N}}]]\p{{M}}*|[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]+"


@cache
def bleu_tokenizer(name: str) -> Tokenizer:
    """Return one of `BLEU_TOKENIZERS`."""
    from sacrebleu.metrics import BLEU

    tokenize = BLEU(tokenize=name).tokenizer

    def whole_text(text: str) -> list[str]:
        return tokenize(text).split()

    def word_by_word(text: str) -> list[str]:
        # 13a is slow. It looks past white space only at line ends, and leaves letters and digits as they are.
        if "\n" in text:
            return whole_text(text)
        tokens = []
        for word in text.split():
            if word.isalnum():
                tokens.append(word)
            else:
                tokens += tokenize(word).split()
        return tokens

    return word_by_word if name == "13a" else whole_text


def rouge_tokenizer(name: str) -> Tokenizer:
    """Return one of `ROUGE_TOKENIZERS`."""
    return _ascii_words if name == "ascii" else _unicode_words


def _ascii_words(text: str) -> list[str]:
    return text.lower().encode("ascii", "replace").translate(_ASCII_WORDS).decode().split()


def _unicode_words(text: str) -> list[str]:
    """Return the runs of letters and digits. In a script without spaces, each letter is a word."""
    import regex

    return regex.findall(_UNICODE_WORD, unicodedata.normalize("NFKC", text).casefold())


def share_outside_ascii(text: str) -> float:
    """Return the share of a text's letters that the tokenizer `ascii` drops."""
    if text.isascii():
        return 0
    letters = "".join(filter(str.isalpha, text))
    kept = len(letters.encode("ascii", "ignore"))
    return (len(letters) - kept) / max(len(letters), 1)


def is_unspaced(text: str) -> bool:
    """Whether most of a text is in a script that puts no spaces between words."""
    if text.isascii():
        return False
    import regex

    return 2 * len(regex.findall(f"[{_UNSPACED}]", text)) > len(text)
