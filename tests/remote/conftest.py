from tests.support.hosted import hosted as hosted
from tests.support.uplink import uplink as uplink
