from .in_corpus import collocates as collocates
from .in_corpus import mentions as mentions
from .in_space import neighbours as neighbours
from .in_space import senses as senses
from .in_space import similarity as similarity
from .in_space import spaces as spaces
from .in_space import thesaurus as thesaurus
from .in_space import vector as vector
