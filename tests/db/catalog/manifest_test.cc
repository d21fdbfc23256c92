#include "db/catalog/manifest.h"
