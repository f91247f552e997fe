/* Robots and scenes with meshes, and motion/check. */
#include "tests/robot/solids.h"
#include "tests/support/daemon.h"

#include <archive.h>
#include <archive_entry.h>
#include <stdio.h>

/* Three links of 40 cm, 4 cm thick, that swing in the plane z = 0.1 above a plinth. */
#define BAR(name, mesh)                                                                            \
    "<link name='" name "'><visual><geometry><mesh filename='absent.dae'/></geometry></visual>"    \
    "<collision><origin xyz='0.2 0 0'/><geometry>" mesh "</geometry></collision></link>"
#define HINGE(parent, child, xyz)                                                                  \
    "<joint name='to_" child "' type='revolute'><parent link='" parent "'/><child link='" child    \
    "'/><origin xyz='" xyz                                                                         \
    "'/><axis xyz='0 0 1'/><limit lower='-3' upper='3' velocity='2'/></joint>"
#define PLINTH                                                                                     \
    "<link name='plinth'><collision><origin xyz='0 0 0.01'/><geometry><box size='0.1 0.1 0.06'/>"  \
    "</geometry></collision></link>"
#define ARM(mesh)                                                                                  \
    "<robot name='arm'>" PLINTH BAR("upper", mesh) BAR("fore", mesh) BAR("hand", mesh)             \
        HINGE("plinth", "upper", "0 0 0.1") HINGE("upper", "fore", "0.4 0 0")                      \
            HINGE("fore", "hand", "0.4 0 0") "</robot>"
#define MESH(name) "<mesh filename='" name "'/>"
#define FOLDED "[0,2.5,2.5]"

typedef struct {
    const char *path, *text;
} File;

static Buffer stl, obj, dae;

/* The bar as ASCII STL, as OBJ, and in millimetres as COLLADA. */
static int set_up(void **state) {
    Triangle triangles[BOX_TRIANGLES];
    box_triangles(&(Shape){SHAPE_BOX, FRAME_IDENTITY, {0.2, 0.02, 0.02}, NULL}, triangles);
    Buffer points = {0}, indices = {0};
    buffer_printf(&stl, "solid bar\n");
    for (size_t i = 0; i < BOX_TRIANGLES; i++) {
        buffer_printf(&stl, "facet normal 0 0 0\nouter loop\n");
        for (const Float3 *p = triangles[i].corners; p < triangles[i].corners + 3; p++) {
            buffer_printf(&stl, "vertex %g %g %g\n", p->x, p->y, p->z);
            buffer_printf(&obj, "v %g %g %g\n", p->x, p->y, p->z);
            buffer_printf(&points, "%g %g %g ", 1000 * p->x, 1000 * p->y, 1000 * p->z);
        }
        buffer_printf(&stl, "endloop\nendfacet\n");
        buffer_printf(&obj, "f -3 -2 -1\n");
        buffer_printf(&indices, "%zu %zu %zu ", 3 * i, 3 * i + 1, 3 * i + 2);
    }
    buffer_printf(&stl, "endsolid bar\n");
    buffer_printf(
        &dae,
        "<?xml version='1.0'?><COLLADA version='1.4.1'><asset><unit meter='0.001'/><up_axis>X_UP"
        "</up_axis></asset><library_geometries><geometry id='g'><mesh><source id='s'><float_array "
        "id='a' count='108'>%s</float_array><technique_common><accessor source='#a' count='36' "
        "stride='3'><param name='X'/><param name='Y'/><param name='Z'/></accessor>"
        "</technique_common></source><vertices id='v'><input semantic='POSITION' source='#s'/>"
        "</vertices><triangles count='12'><input semantic='VERTEX' source='#v' "
        "offset='0'/><p>%s</p>"
        "</triangles></mesh></geometry></library_geometries><library_visual_scenes><visual_scene "
        "id='w'><node><instance_geometry url='#g'/></node></visual_scene></library_visual_scenes>"
        "<scene><instance_visual_scene url='#w'/></scene></COLLADA>",
        points.data, indices.data);
    buffer_free(&points);
    buffer_free(&indices);
    return daemon_setup(state);
}

static int tear_down(void **state) {
    buffer_free(&stl);
    buffer_free(&obj);
    buffer_free(&dae);
    return daemon_teardown(state);
}

#define put_files(daemon, path, ...)                                                               \
    put_tar(daemon, path, (const File[]){__VA_ARGS__, {NULL, NULL}})

static const Reply *put_tar(Daemon *daemon, const char *path, const File *files) {
    static char bytes[1 << 16];
    size_t size = 0;
    struct archive *tar = archive_write_new();
    archive_write_set_format_ustar(tar);
    archive_write_open_memory(tar, bytes, sizeof bytes, &size);
    for (const File *file = files; file->path; file++) {
        struct archive_entry *entry = archive_entry_new();
        archive_entry_set_pathname(entry, file->path);
        archive_entry_set_filetype(entry, AE_IFREG);
        archive_entry_set_size(entry, (la_int64_t)strlen(file->text));
        archive_write_header(tar, entry);
        archive_write_data(tar, file->text, strlen(file->text));
        archive_entry_free(entry);
    }
    archive_write_free(tar);
    return http_send(daemon, "PUT", path, "Content-Type: application/x-tar", bytes, size);
}

static json_t *put_urdf(Daemon *daemon, const char *path, const char *text) {
    return expect_ok(
        http_send(daemon, "PUT", path, "Content-Type: application/xml", text, strlen(text)));
}

/* The last posture's "first second", or "free". `more` starts with a comma. */
static const char *verdict(Daemon *daemon, const char *joints, const char *more) {
    static char text[128];
    json_t *reply = expect_ok(
        http_post(daemon, "/v1/motion/check", "{'robot':'arm','joints':[%s]%s}", joints, more));
    json_t *result = json_at(reply, "results.%zu", json_array_size(json_at(reply, "results")) - 1);
    if (json_is_true(json_at(result, "free")))
        return "free";
    snprintf(text, sizeof text, "%s %s", text_at(result, "collides.0"),
             text_at(result, "collides.1"));
    return text;
}

/* The stretched arm ends at x = 1.2. */
static void assert_has_the_bars(Daemon *daemon) {
    assert_string_equal(verdict(daemon, FOLDED, ""), "hand upper");
    assert_string_equal(verdict(daemon, "[0,0,0]",
                                ",'scene':{'objects':[{'sphere':0.1,'position':[1.2999,0,0.1]}]}"),
                        "hand objects[0]");
    assert_string_equal(verdict(daemon, "[0,0,0]",
                                ",'scene':{'objects':[{'sphere':0.1,'position':[1.303,0,0.1]}]}"),
                        "free");
}

static void meshes_are_found_however_they_are_named(void **state) {
    const struct {
        const char *urdf, *path, *mesh;
    } cases[] = {
        {ARM(MESH("package://arm/meshes/bar.stl")), "ws/src/arm/meshes/bar.stl", stl.data},
        {ARM(MESH("package://arm_description/meshes/bar.OBJ")), "ws/meshes/bar.OBJ", obj.data},
        {ARM(MESH("../meshes/bar.dae")), "ws/meshes/bar.dae", dae.data},
        {ARM(MESH("file:///opt/share/arm/meshes/bar.stl")), "arm/meshes/bar.stl", stl.data}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        json_t *robot =
            expect_ok(put_files(*state, "/v1/robots/arm", {"ws/urdf/arm.urdf", cases[i].urdf},
                                {cases[i].path, cases[i].mesh}));
        assert_true(json_is_true(json_at(robot, "has_geometry")));
        assert_near(number_at(robot, "floor"), -0.02, 1e-9);
        assert_near(number_at(robot, "joints.0.velocity"), 2, 0);
        assert_has_the_bars(*state);
    }
    daemon_restart(*state);
    assert_has_the_bars(*state);
}

static void a_bare_urdf_has_its_shapes_and_owns_up_to_its_meshes(void **state) {
    put_urdf(*state, "/v1/robots/arm", ARM("<box size='0.4 0.04 0.04'/>"));
    assert_has_the_bars(*state);
    const char *lacking[] = {ARM(MESH("bar.stl")), ARM("<box size='0.4 wide'/>")};
    for (size_t i = 0; i < COUNT_OF(lacking); i++) {
        json_t *robot = put_urdf(*state, "/v1/robots/arm", lacking[i]);
        assert_true(json_is_false(json_at(robot, "has_geometry")));
        assert_contains(text_at(robot, "warnings.0"), "no complete body");
        json_t *reply = expect_ok(
            http_post(*state, "/v1/motion/check", "{'robot':'arm','joints':[" FOLDED "]}"));
        assert_int_equal(json_array_size(json_at(reply, "checked")), 1);
        assert_string_equal(text_at(reply, "checked.0"), "floor");
    }
}

static void an_srdf_gives_the_home_and_the_pairs_to_skip(void **state) {
    const char *srdf =
        "<robot><disable_collisions link1='upper' link2='hand'/><group_state name='ready'>"
        "<joint name='to_upper' value='0.5'/><joint name='to_fore' value='1'/>"
        "<joint name='to_hand' value='-1'/></group_state><group_state name='home'>"
        "<joint name='finger' value='0'/></group_state></robot>";
    const File files[] = {{"a.urdf", ARM(MESH("bar.stl"))},
                          {"bar.stl", stl.data},
                          {"a.srdf", srdf},
                          {"b.srdf", "<robot/>"},
                          {NULL, NULL}};
    expect_problem(put_tar(*state, "/v1/robots/arm", files), 422, "add ?srdf=FILE");
    json_t *robot = expect_ok(put_tar(*state, "/v1/robots/arm?srdf=a.srdf", files));
    assert_near(number_at(robot, "home.2"), -1, 0);
    assert_string_equal(verdict(*state, FOLDED, ""), "free");
    robot =
        expect_ok(put_tar(*state, "/v1/robots/arm?srdf=b.srdf&home=%5B0,0,1%5D&floor=null", files));
    assert_near(number_at(robot, "home.2"), 1, 0);
    assert_true(json_is_null(json_at(robot, "floor")));
    assert_string_equal(verdict(*state, FOLDED, ""), "hand upper");
}

static void bad_packages_are_explained(void **state) {
    const char *const cases[][3] = {
        {"other.stl", stl.data, "needs the mesh 'bar.stl'"},
        {"bar.stl", "not a mesh", "'bar.stl' is damaged"},
        {"bar.stl", "version https://git-lfs.github.com/spec/v1\n", "git lfs pull"},
        {"bar.stl",
         "solid\nfacet normal 0 0 1\nouter loop\nvertex nan 0 0\nvertex 0 1 0\nvertex 0 0 1\n"
         "endloop\nendfacet\nendsolid\n",
         "not a number"},
        {"bar.stl",
         "solid\nfacet normal 0 0 1\nouter loop\nvertex 1 0 0\nvertex 0 1 0\nvertex 0 0 1\n"
         "endloop\nendfacet\n",
         "cut short"},
        {"b.urdf", "<robot/>", "add ?urdf=FILE"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_problem(put_files(*state, "/v1/robots/bad", {"a.urdf", ARM(MESH("bar.stl"))},
                                 {cases[i][0], cases[i][1]}),
                       422, cases[i][2]);
    expect_problem(put_files(*state, "/v1/robots/bad",
                             {"arm/a.urdf", ARM(MESH("package://gripper/bar.stl"))},
                             {"arm/package.xml", "<package><name>arm</name></package>"},
                             {"arm/bar.stl", stl.data}),
                   422, "package://gripper/bar.stl");
}

static void wrong_scales_are_named(void **state) {
    expect_problem(put_files(*state, "/v1/robots/bad", {"bar.stl", stl.data},
                             {"a.urdf", ARM("<mesh filename='bar.stl' scale='1 0 1'/>")}),
                   422, "scale of zero");
    json_t *robot =
        expect_ok(put_files(*state, "/v1/robots/arm", {"bar.dae", dae.data},
                            {"a.urdf", ARM("<mesh filename='bar.dae' scale='1e-3 1e-3 1e-3'/>")}));
    assert_contains(text_at(robot, "warnings.0"), "check its scale");
    json_t *scene = expect_ok(
        put_files(*state, "/v1/scenes/cell", {"bar.stl", stl.data},
                  {"scene.json",
                   "{\"objects\":[{\"mesh\":\"bar.stl\",\"scale\":200,\"position\":[0,0,0]}]}"}));
    assert_contains(text_at(scene, "warnings.0"), "millimetres");
}

/* The bar shares its joint with the plinth, which it overlaps, and not with the post. */
static void what_is_fixed_to_a_neighbour_is_checked(void **state) {
    put_urdf(*state, "/v1/robots/arm?tip=upper",
             "<robot name='arm'>" PLINTH BAR("upper", "<box size='0.4 0.04 0.04'/>")
                 BAR("post", "<sphere radius='0.05'/>") HINGE(
                     "plinth", "upper",
                     "0.04 0 0.05") "<joint name='bolt' type='fixed'><parent link='plinth'/><child "
                                    "link='post'/>"
                                    "<origin xyz='-0.16 0.3 0.05'/></joint>"
                                    "</robot>");
    assert_string_equal(verdict(*state, "[3]", ""), "free");
    assert_string_equal(verdict(*state, "[1.57]", ""), "upper post");
    assert_string_equal(verdict(*state, "[0],[3]", ",'path':true"), "upper post");
}

#define BOX "<box size='0.4 0.04 0.04'/>"
#define BALL_AT(xyz) ",'scene':{'objects':[{'name':'ball','sphere':0.01,'position':[" xyz "]}]}"
#define ARM_WITH_ROD(parent, xyz, mimic)                                                           \
    "<robot name='arm'>" PLINTH BAR("upper", BOX) BAR("fore", BOX) BAR("hand", BOX)                \
        BAR("rod", BOX) HINGE("plinth", "upper", "0 0 0.1") HINGE("upper", "fore", "0.4 0 0")      \
            HINGE("fore", "hand",                                                                  \
                  "0.4 0 0") "<joint name='pin' type='continuous'><parent link='" parent           \
                             "'/><child link='rod'/>"                                              \
                             "<origin xyz='" xyz "'/><axis xyz='0 0 1'/><mimic " mimic             \
                             "/></joint></robot>"

static void a_mimic_off_the_chain_moves_its_link(void **state) {
    const char *path = "/v1/robots/arm?tip=hand&home=%5B0,0,0%5D";
    json_t *robot =
        put_urdf(*state, path, ARM_WITH_ROD("fore", "0 0 0.2", "joint='to_upper' multiplier='-1'"));
    assert_true(json_is_true(json_at(robot, "has_geometry")));
    assert_has_the_bars(*state);
    /* The rod keeps pointing along x, from above the elbow. */
    const char *const cases[][3] = {
        {"[1.5708,0,0]", BALL_AT("0.3,0.4,0.3"), "rod ball"},
        {"[1.5708,0,0]", BALL_AT("0,0.7,0.3"), "free"},
        {"[1,0,0],[2.2,0,0]", BALL_AT("0.3,0.4,0.3"), "free"},
        {"[1,0,0],[2.2,0,0]", BALL_AT("0.3,0.4,0.3") ",'path':true", "rod ball"},
        {"[0,0,0]", ",'attached':[{'sphere':0.03,'position':[0,0,0]}]", "free"},
        {"[0,0,0]", ",'attached':[{'sphere':0.03,'position':[-0.2,0,0.2]}]", "attached[0] rod"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(verdict(*state, cases[i][0], cases[i][1]), cases[i][2]);

    put_urdf(*state, path, ARM_WITH_ROD("plinth", "0.2 0.3 0.1", "joint='to_hand'"));
    assert_string_equal(verdict(*state, "[0,0,1.5]", ""), "free");
    assert_string_equal(verdict(*state, "[0,0,-1.5]", ""), "upper rod");

    robot = put_urdf(*state, path, ARM_WITH_ROD("hand", "0 0 0.2", "joint='to_upper'"));
    assert_true(json_is_false(json_at(robot, "has_geometry")));
    assert_contains(text_at(robot, "warnings.0"), "'pin' is a mimic beyond");
}

static json_t *put_bar_scene(Daemon *daemon, const char *members) {
    char text[256];
    snprintf(text, sizeof text, "{\"objects\":[{\"name\":\"bar\",\"mesh\":\"bar.obj\",%s}]}",
             members);
    return expect_ok(
        put_files(daemon, "/v1/scenes/cell", {"bar.obj", obj.data}, {"scene.json", text}));
}

static void a_closed_mesh_is_solid_unless_it_is_called_hollow(void **state) {
    put_urdf(*state, "/v1/robots/arm", ARM(BOX));
    json_t *scene = put_bar_scene(*state, "\"scale\":[10,100,100],\"position\":[0,0,0]");
    assert_contains(text_at(scene, "warnings.0"), "stands inside 'bar'");
    assert_string_equal(verdict(*state, "[0,0,0]", ",'scene':'cell'"), "hand bar");
    scene = put_bar_scene(*state, "\"scale\":[10,100,100],\"position\":[0,0,0],\"hollow\":true");
    assert_null(json_at(scene, "warnings.0"));
    assert_string_equal(verdict(*state, "[0,0,0]", ",'scene':'cell'"), "free");
    put_bar_scene(*state, "\"scale\":2,\"position\":[0.8,0,1]");
    assert_string_equal(
        verdict(*state, "[0,0,0]",
                ",'scene':'cell','attached':[{'sphere':0.01,'position':[0,0,0.9]}]"),
        "attached[0] bar");
}

static void an_obj_file_that_was_cut_short_is_refused(void **state) {
#define CORNERS "v 0 0 0\nv 1 0 0\r\nv 0 1 0\nv 0 0 1\n"
#define FACES "f 1 3 2\nf 1//1 2//1 4//1\nf 2 3 4\nf -2 -4 -1"
    const struct {
        const char *text;
        bool is_whole;
    } cases[] = {{"vn 0 0 1\n" CORNERS FACES, true},
                 {"vn 0 0 1\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n# a sheet", true},
                 {"vn 0 0 1\n" CORNERS "v 2 2 2\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n", true},
                 {"# one face\n" CORNERS "f 1 3 2\n", false},
                 {CORNERS "f 1 3 2\nf 1 2 4\nf 2 3", false},
                 {"vn 0 0 1\n" CORNERS FACES "\no next\nv 2 0 0\n", false}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Reply *reply =
            put_files(*state, "/v1/scenes/cut", {"a.obj", cases[i].text},
                      {"scene.json", "{\"objects\":[{\"mesh\":\"a.obj\",\"position\":[2,0,0]}]}"});
        if (cases[i].is_whole)
            expect_ok(reply);
        else
            expect_problem(reply, 422, "'a.obj' seems cut short");
    }
}

/* The bar without its two ends. */
static void a_tube_is_as_solid_as_a_bar(void **state) {
    const char *tube =
        "v -0.2 -0.05 -0.05\nv -0.2 0.05 -0.05\nv -0.2 0.05 0.05\nv -0.2 -0.05 0.05\n"
        "v 0.2 -0.05 -0.05\nv 0.2 0.05 -0.05\nv 0.2 0.05 0.05\nv 0.2 -0.05 0.05\n"
        "f 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\n";
    expect_ok(
        put_files(*state, "/v1/robots/arm", {"a.urdf", ARM(MESH("tube.obj"))}, {"tube.obj", tube}));
    assert_string_equal(verdict(*state, "[0,0,0]", BALL_AT("1.18,0,0.1")), "hand ball");
    assert_string_equal(verdict(*state, "[0,0,0]", BALL_AT("1.214,0,0.1")), "free");
}

static void a_coarse_shoulder_keeps_the_floor_and_one_that_hangs_does_not(void **state) {
    const char *coarse = "<robot name='arm'>" PLINTH BAR("upper", "<sphere radius='0.15'/>")
        HINGE("plinth", "upper", "0 0 0.1") "</robot>";
    const char *hanging = "<robot name='arm'>" PLINTH BAR("upper", "<sphere radius='0.15'/>")
        HINGE("plinth", "upper", "0 0 -0.1") "</robot>";
    assert_near(number_at(put_urdf(*state, "/v1/robots/arm", coarse), "floor"), -0.02, 1e-9);
    assert_true(json_is_null(json_at(put_urdf(*state, "/v1/robots/arm", hanging), "floor")));
}

static void a_macro_that_may_hide_a_shape_is_named(void **state) {
    json_t *robot = put_urdf(
        *state, "/v1/robots/arm",
        "<robot name='arm'>" PLINTH
        "<link name='upper'><xacro:shell/></link>" HINGE("plinth", "upper", "0 0 0.1") "</robot>");
    assert_contains(text_at(robot, "warnings.0"), "xacro:shell");
}

static void a_load_meets_the_link_before_its_own_unless_it_is_mounted_there(void **state) {
    put_urdf(*state, "/v1/robots/arm?home=%5B0,0,0%5D", ARM("<box size='0.4 0.04 0.04'/>"));
    const char *load = ",'attached':[{'sphere':0.03,'position':[0,0,0]},"
                       "{'name':'hook','sphere':0.03,'position':[0,0.2,0]}]";
    assert_string_equal(verdict(*state, "[0,0,-1.57]", load), "free");
    assert_string_equal(verdict(*state, "[0,0,1.57]", load), "hook fore");
}

static void scenes_loads_and_moves_are_checked(void **state) {
    put_urdf(*state, "/v1/robots/arm", ARM("<box size='0.4 0.04 0.04'/>"));
    /* Scaled by two, the fence runs from x = 1.1 to 1.9. */
    expect_ok(put_files(*state, "/v1/scenes/cell", {"cell/bar.obj", obj.data},
                        {"cell/scene.json",
                         "{\"objects\":[{\"name\":\"fence\",\"mesh\":\"bar.obj\",\"scale\":2,"
                         "\"position\":[1.5,0,0.1]}]}"}));
    assert_int_equal(json_array_size(json_at(expect_ok(http_get(*state, "/v1/scenes/cell")),
                                             "objects.0.triangles")),
                     BOX_TRIANGLES);
    const char *const cases[][3] = {
        {"[0,0,0]", ",'scene':'cell'", "hand fence"},
        {"[0,0,0]", ",'scene':'cell','collisions':false", "free"},
        {"[-1,0,0],[0.7,0,0]", ",'scene':'cell'", "free"},
        {"[-1,0,0],[0.7,0,0]", ",'scene':'cell','path':true", "hand fence"},
        {"[-1,0,1.5],[0.7,0,1.5]", ",'scene':'cell','path':true", "free"},
        {"[0,0,0]", ",'scene':{'objects':[],'floor':0.07}", "free"},
        {"[0,0,0]", ",'scene':{'objects':[],'floor':0.07},'clearance':0.011", "hand floor"},
        {"[0,0,0]", ",'scene':{'objects':[{'sphere':0.01,'position':[0,0,0]}]}", "free"},
        {"[0,0,0]", ",'attached':[{'name':'rod','box':[0.01,0.01,0.3],'position':[0,0,0]}]",
         "rod floor"},
        {"[0,0,0]", ",'attached':[{'sphere':0.1,'position':[0,0,0]}],'tool':{'position':[0,0,-1]}",
         "free"},
        {"[0,0,0]", ",'attached':[{'sphere':0.05,'position':[-0.6,0,0]}]", "attached[0] upper"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(verdict(*state, cases[i][0], cases[i][1]), cases[i][2]);
}

static void bad_scenes_are_explained(void **state) {
    const char *const cases[][2] = {
        {"{'position':[0,0,0]}", "exactly one of box, sphere and cylinder"},
        {"{'position':[0,0,0],'box':[1,1,-1]}", "objects[0].box[2]"},
        {"{'position':[0,0,0],'mesh':'a.stl'}", "only in a scene's archive"},
        {"{'position':[0,0,0],'sphere':1,'rpy':[0,0,90]}", "not degrees"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_problem(http_put(*state, "/v1/scenes/bad", "{'objects':[%s]}", cases[i][0]), 422,
                       cases[i][1]);
    expect_problem(
        put_files(*state, "/v1/scenes/bad", {"scene.json", "{\"objects\":[{\"mesh\":\"a.stl\"}]}"}),
        422, "'a.stl' is not in the archive");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(meshes_are_found_however_they_are_named),
        cmocka_unit_test(a_bare_urdf_has_its_shapes_and_owns_up_to_its_meshes),
        cmocka_unit_test(an_srdf_gives_the_home_and_the_pairs_to_skip),
        cmocka_unit_test(bad_packages_are_explained),
        cmocka_unit_test(wrong_scales_are_named),
        cmocka_unit_test(what_is_fixed_to_a_neighbour_is_checked),
        cmocka_unit_test(a_mimic_off_the_chain_moves_its_link),
        cmocka_unit_test(a_closed_mesh_is_solid_unless_it_is_called_hollow),
        cmocka_unit_test(an_obj_file_that_was_cut_short_is_refused),
        cmocka_unit_test(a_tube_is_as_solid_as_a_bar),
        cmocka_unit_test(a_coarse_shoulder_keeps_the_floor_and_one_that_hangs_does_not),
        cmocka_unit_test(a_macro_that_may_hide_a_shape_is_named),
        cmocka_unit_test(a_load_meets_the_link_before_its_own_unless_it_is_mounted_there),
        cmocka_unit_test(scenes_loads_and_moves_are_checked),
        cmocka_unit_test(bad_scenes_are_explained),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
