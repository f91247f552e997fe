#include "solvers/nmpc/ipopt_library.h"

#include "base/log.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

static IpoptLibrary library;
static bool loaded;

void ipopt_library_set_environment(void) {
    setenv("OMPI_MCA_btl", "self", true);
    setenv("OMPI_MCA_pml", "ob1", true);
}

static void load(void) {
    void *handle = dlopen(IPOPT_SONAME, RTLD_NOW);
    loaded = handle;
#define IPOPT_FIND(name) loaded = loaded && (library.name = dlsym(handle, #name));
    IPOPT_FUNCTIONS(IPOPT_FIND)
    if (!loaded)
        log_error("cannot load IPOPT: %s", dlerror());
}

const IpoptLibrary *ipopt_library(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return loaded ? &library : NULL;
}
