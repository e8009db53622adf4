"""Runs NuSMV on each file, and prints for each spec `holds`, or `fails`. An invariant that fails
also gets the number of steps in its shortest counterexample."""

import sys

import pynusmv
from pynusmv import glob, mc, prop


def steps_to_break(invariant: prop.Prop) -> int:
    """Zero if it is never broken."""
    machine = glob.prop_database().master.bddFsm
    broken = ~mc.eval_simple_expression(machine, str(invariant.expr))
    seen = frontier = machine.init & machine.state_constraints
    steps = 1
    while frontier.isnot_false():
        if (frontier & broken).isnot_false():
            return steps
        frontier = machine.post(frontier) - seen
        seen, steps = seen | frontier, steps + 1
    return 0


def verdict(spec: prop.Prop) -> str:
    if spec.type == prop.propTypes["Invariant"]:
        steps = steps_to_break(spec)
        return "fails {}".format(steps) if steps else "holds"
    if spec.type == prop.propTypes["LTL"]:
        return "holds" if mc.check_ltl_spec(spec.expr) else "fails"
    return "holds" if mc.check_ctl_spec(glob.prop_database().master.bddFsm, spec.expr) else "fails"


def check(path: str) -> str:
    glob.load(path)
    glob.compute_model()
    return ", ".join(verdict(spec) for spec in glob.prop_database())


for argument in sys.argv[1:]:
    with pynusmv.init.init_nusmv():
        print(check(argument))
