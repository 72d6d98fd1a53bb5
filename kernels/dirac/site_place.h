#pragma once

// What a site matrix multiplies, in out = factor H in + diagonal.
typedef enum { SITE_NOWHERE, SITE_ON_DIAGONAL, SITE_ON_RESULT } SitePlace;
