from scoring.analysis.bundles import MANIFEST as MANIFEST
from scoring.analysis.bundles import VERSION as VERSION
from scoring.analysis.bundles import counts_file as counts_file
