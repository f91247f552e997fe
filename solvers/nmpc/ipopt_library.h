/* IPOPT's shared library, which is loaded when it is first needed. Where it is built on OpenMPI, as
 * in Debian 13, loading it takes half a second, and opens a port on every interface unless the
 * environment says otherwise by then. */
#pragma once

#include <IpStdCInterface.h>

#define IPOPT_FUNCTIONS(X)                                                                         \
    X(CreateIpoptProblem)                                                                          \
    X(FreeIpoptProblem)                                                                            \
    X(IpoptSolve)                                                                                  \
    X(AddIpoptStrOption) X(AddIpoptIntOption) X(AddIpoptNumOption) X(SetIntermediateCallback)

typedef struct {
#define IPOPT_MEMBER(name) __typeof__(name) *name; // NOLINT(bugprone-macro-parentheses)
    IPOPT_FUNCTIONS(IPOPT_MEMBER)
} IpoptLibrary;

/* Once, before any thread starts. */
void ipopt_library_set_environment(void);

/* NULL, after logging why, if it cannot be loaded. */
const IpoptLibrary *ipopt_library(void);
