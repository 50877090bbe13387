"""Guided variation: find blocks in remembered examples, and hand them to the operators."""

import time

import numpy as np

from linkagelab.surrogates.groups import find_linkage
from linkagelab.xcs.memory import recall
from linkagelab.xcs.variation import make_blocks

FIRST_SEARCH = 2_000


class Guide:
    def __init__(self, operators, specify_rate, source):
        self.operators, self.specify_rate, self.source = operators, specify_rate, source
        self.blocks = []
        self.due = FIRST_SEARCH
        self.seconds = 0.0

    def review(self, system, encoder):
        start = time.process_time()
        codes, labels = recall(system.memory)
        linkage = find_linkage(codes, encoder.sizes, labels, self.source)
        self.due *= 1000 if linkage.search.explained else 3
        self.seconds += time.process_time() - start
        self.use(system, linkage.blocks)

    def use(self, system, blocks):
        self.blocks = blocks
        system.blocks = make_blocks(
            blocks, np.full(len(system.layout.start) - 1, self.specify_rate), self.operators
        )
