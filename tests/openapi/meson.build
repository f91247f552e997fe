executable('routes', 'routes.c', dependencies: core, build_by_default: false)
