#pragma once

typedef enum { SMEARING_APE, SMEARING_STOUT, SMEARING_PATHS } LinkSmearingType;
