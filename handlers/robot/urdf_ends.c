/* Chooses the links between which a URDF tree's chain runs. */
#include "handlers/requests/suggest.h"
#include "handlers/robot/urdf_tree.h"

/* NULL if the field is absent, or with a problem. */
static const UrdfLink *named_link(const UrdfTree *tree, Field field) {
    if (!field_given(field))
        return NULL;
    Suggestion suggestion = {.wanted = field_text(field)};
    const UrdfLink *link = urdf_find_link(tree, suggestion.wanted);
    for (size_t i = 0; !link && i < tree->link_count; i++)
        suggestion_offer(&suggestion, tree->links[i].name, strlen(tree->links[i].name));
    if (!link)
        field_fail(field, "names the unknown link '%.80s'; did you mean '%s'?", suggestion.wanted,
                   suggestion.nearest);
    return link;
}

/* The only link that `fits` marks. Otherwise NULL, with a problem that lists them. */
static const UrdfLink *only_choice(const UrdfTree *tree, const bool *fits, Field field) {
    const UrdfLink *choice = NULL;
    size_t count = 0, listed = 0;
    Buffer list = {0};
    for (size_t i = 0; i < tree->link_count; i++) {
        if (!fits[tree->links[i].index])
            continue;
        choice = &tree->links[i];
        count++;
        if (list.size < 600)
            buffer_printf(&list, "%s'%.60s'", listed++ ? ", " : "", choice->name);
    }
    if (!count)
        field_fail(field, "is missing, and no joint moves below the base; add ?%s=LINK", field.key);
    else if (count > 1)
        field_fail(field, "could be any of %zu links; add ?%s=LINK, such as: %s%s", count,
                   field.key, buffer_text(&list), listed < count ? ", ..." : "");
    buffer_free(&list);
    return count == 1 ? choice : NULL;
}

static const UrdfLink *only_root(const UrdfTree *tree, Field field) {
    bool *fits = call_alloc(field.call, tree->link_count, sizeof *fits);
    for (size_t i = 0; fits && i < tree->link_count; i++)
        fits[i] = !tree->downwards[i]->joint && tree->downwards[i]->has_children;
    return fits ? only_choice(tree, fits, field) : NULL;
}

/* A leaf, or tool0, that some joint moves against the base. */
const bool *urdf_possible_tips(Call *call, const UrdfTree *tree, const UrdfLink *base) {
    size_t count = tree->link_count;
    bool *below = call_alloc(call, count, 3 * sizeof *below);
    if (!below)
        return NULL;
    bool *moves = below + count, *fits = moves + count;
    below[base->index] = true;
    for (size_t i = base->index + 1; i < count; i++) {
        const UrdfLink *link = tree->downwards[i];
        const UrdfElement *joint = link->joint;
        below[i] = joint && below[joint->parent->index];
        moves[i] = below[i] && (moves[joint->parent->index] || !urdf_is_type(joint, "fixed"));
        fits[i] = moves[i] && (!link->has_children || strcmp(link->name, "tool0") == 0);
    }
    return fits;
}

/* The only leaf; or, among several, ROS-Industrial's tool0. */
static const UrdfLink *usual_tip(const UrdfTree *tree, const UrdfLink *base, Field field) {
    const bool *fits = urdf_possible_tips(field.call, tree, base);
    if (!fits)
        return NULL;
    const UrdfLink *tool = urdf_find_link(tree, "tool0"), *leaf = NULL;
    if (!tool || !fits[tool->index])
        return only_choice(tree, fits, field);
    size_t leaves = 0;
    for (size_t i = 0; i < tree->link_count; i++) {
        if (fits[i] && !tree->downwards[i]->has_children) {
            leaf = tree->downwards[i];
            leaves++;
        }
    }
    return leaves == 1 ? leaf : tool;
}

bool urdf_choose_ends(const Field *upload, const UrdfTree *tree, const UrdfLink **base,
                      const UrdfLink **tip) {
    Field base_field = field_at(upload, "base"), tip_field = field_at(upload, "tip");
    *base = named_link(tree, base_field);
    *tip = named_link(tree, tip_field);
    if (!*base)
        *base = *tip ? (*tip)->root : only_root(tree, base_field);
    if (*base && !*tip)
        *tip = usual_tip(tree, *base, tip_field);
    if (!*base || !*tip || !call_ok(upload->call))
        return false;
    return (*base)->root == (*tip)->root ||
           field_fail(tip_field, "'%.80s' is not connected to base '%.80s' by any joints",
                      (*tip)->name, (*base)->name);
}
