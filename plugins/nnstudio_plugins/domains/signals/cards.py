"""The ids of the cards for recordings, by which their models and tabs name them."""

REGULATOR, CIRCUIT, PULSE, GENERAL = CARDS = (
    "gas-regulator-fault",
    "circuit-fault",
    "pulse-analysis",
    "recording-classes",
)
