from .pipeline import Estimate as Estimate
from .pipeline import RunReport as RunReport
from .pipeline import estimate as estimate
from .pipeline import run as run
from .recipe import Recipe as Recipe
from .selection import select as select
from .thesaurus import build_thesaurus as build_thesaurus
from .word_lists import read_words as read_words
