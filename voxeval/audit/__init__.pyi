from . import code as code
from . import metric as metric
from . import scores as scores
