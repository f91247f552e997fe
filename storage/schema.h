/* The database's layout and its migrations. */
#pragma once

#include "storage/database.h"

#define DATABASE_FILE "robosolve.db"

/* False, after logging why, for another program's database or a newer robosolve's. */
bool schema_is_readable(Database *database);

/* 0 for an empty database. */
int64_t schema_version(Database *database);

/* Sets a writing connection to a readable database up, and brings the layout up to date. */
bool schema_upgrade(Database *database);
