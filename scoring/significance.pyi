from scoring.analysis.significance import REPETITIONS as REPETITIONS
from scoring.analysis.significance import SEED as SEED
