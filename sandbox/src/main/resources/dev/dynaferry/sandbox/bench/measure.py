"""measure.py FILE COMMAND...: runs the command, and writes what its whole process used to FILE."""
import json
import os
import sys
import time

load = os.getloadavg()[0]
start = time.monotonic()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
with open(sys.argv[1], "w") as out:
    json.dump(
        {
            "cpu_seconds": usage.ru_utime + usage.ru_stime,
            "wall_seconds": time.monotonic() - start,
            "peak_megabytes": usage.ru_maxrss >> (20 if sys.platform == "darwin" else 10),
            "load_average": load,
        },
        out,
    )
sys.exit(os.waitstatus_to_exitcode(status))
