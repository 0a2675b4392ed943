"""A long run of the fuzzer over the parsers. It exits with 1 if it finds anything."""

import os
import sys
import time
from argparse import ArgumentParser

import django


def main():
    os.environ["DJANGO_SETTINGS_MODULE"] = "sidegraph_site.settings"
    django.setup()
    from tests.fuzz import running
    from tests.fuzz.targets import TARGETS

    parser = ArgumentParser("python -m tests.fuzz", description=__doc__)
    parser.add_argument("targets", nargs="*", help=", ".join(TARGETS))
    parser.add_argument("--seconds", type=float, default=10, help="of CPU time, for each target")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--slow", action="store_true", help="look for time that outgrows the input")
    options = parser.parse_args()
    feed, total, failed = running.slow_inputs if options.slow else running.crashes, 0, False
    for name in options.targets or TARGETS:
        found, count, end = {}, 0, time.process_time() + options.seconds
        for finding in feed(TARGETS[name], options.seed):
            count += 1
            if finding:
                found[finding[0]] = min(finding[1], found.get(finding[0], finding[1]), key=len)
            if time.process_time() > end:
                break
        print(f"{name}: {count:,} inputs", flush=True)
        for place, text in found.items():
            print(f"    {place}: {text[:1500]!r}")
        total, failed = total + count, failed or bool(found)
    print(f"{total:,} inputs in all.")
    return int(failed)


sys.exit(main())
