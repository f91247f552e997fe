/* The process's signals. */
#pragma once

/* Returns a descriptor that becomes readable at SIGTERM, SIGINT or SIGHUP, or -1. Also keeps a
 * closed socket or a full file from ending the process. */
int signals_watch(void);
