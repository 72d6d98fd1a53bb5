#pragma once

#define LQCD_VERSION "0.1.0"
