from scoring.inputs.sources import open_source as open_source
from scoring.inputs.sources import source_name as source_name
