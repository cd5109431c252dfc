from . import warnings as warnings
from .api.experiments import run as run
from .api.explaining import explain as explain
from .api.fitting import fit as fit
from .api.models import evaluate as evaluate
from .api.models import export as export
from .api.pruning import prune as prune
from .api.reading import read as read
from .api.reading import read_arff as read_arff
from .api.selecting import select as select
from .api.starting import init as init
from .api.study import Study as Study
from .base.errors import InputError as InputError
from .base.errors import WekaensError as WekaensError
from .core.predictions import Predictions as Predictions
from .core.predictions import Selection as Selection
from .estimator import EnsembleClassifier as EnsembleClassifier
from .estimator import EnsembleRegressor as EnsembleRegressor
from .estimator import WekaClassifier as WekaClassifier
from .estimator import WekaRegressor as WekaRegressor
from .estimator import load as load
from .selection.dynamic import DynamicSelector as DynamicSelector
from .selection.dynamic import Region as Region
from .selection.selector import Selector as Selector
from .warnings import WekaensWarning as WekaensWarning

__version__: str
