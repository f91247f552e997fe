/* Plans and simplifies with an installed VAMP, at the settings of its own evaluation.
 *
 * usage: vamp_plan panda|ur5 < problems
 *   problems  their number; then for each the start, the goal, the number of objects, and for each
 *             object box|capsule|sphere, its position, its quaternion xyzw and three half sizes
 * Prints for each problem the seconds that VAMP itself counts, the least of three runs, and the
 * path's length in joint space. Both are nan where its spheres touch at an end, or it finds no
 * path.
 */
#include <vamp/collision/factory.hh>
#include <vamp/planning/rrtc.hh>
#include <vamp/planning/simplify.hh>
#include <vamp/random/halton.hh>
#include <vamp/robots/panda.hh>
#include <vamp/robots/ur5.hh>

#include <iostream>
#include <string>

namespace {

constexpr std::size_t rake = vamp::FloatVectorWidth;
using Scene = vamp::collision::Environment<vamp::FloatVector<rake>>;

Scene read_scene() {
    vamp::collision::Environment<float> scene;
    std::size_t count = 0;
    for (std::cin >> count; count > 0; count--) {
        std::string kind;
        Eigen::Vector3f at, half;
        Eigen::Quaternionf turn;
        std::cin >> kind >> at[0] >> at[1] >> at[2] >> turn.x() >> turn.y() >> turn.z() >>
            turn.w() >> half[0] >> half[1] >> half[2];
        Eigen::Matrix3f axes = turn.normalized().toRotationMatrix();
        Eigen::Vector3f end = axes.col(2) * half[2];
        if (kind == "sphere")
            scene.spheres.push_back(vamp::collision::factory::sphere::eigen(at, half[0]));
        else if (kind == "capsule") {
            auto capsule =
                vamp::collision::factory::capsule::endpoints::eigen(at + end, at - end, half[0]);
            bool upright = capsule.xv == 0 && capsule.yv == 0;
            (upright ? scene.z_aligned_capsules : scene.capsules).push_back(capsule);
        } else {
            (axes(2, 2) == 1 ? scene.z_aligned_cuboids : scene.cuboids)
                .emplace_back(at[0], at[1], at[2], axes(0, 0), axes(1, 0), axes(2, 0), axes(0, 1),
                              axes(1, 1), axes(2, 1), axes(0, 2), axes(1, 2), axes(2, 2), half[0],
                              half[1], half[2]);
        }
    }
    scene.sort();
    return Scene(scene);
}

template <typename Robot> typename Robot::Configuration read_joints() {
    typename Robot::ConfigurationArray joints;
    for (float &joint : joints)
        std::cin >> joint;
    return typename Robot::Configuration(joints);
}

template <typename Robot> void plan_all(float range) {
    using namespace vamp::planning;
    RRTCSettings settings;
    settings.range = range;
    std::size_t count = 0;
    for (std::cin >> count; count > 0; count--) {
        auto start = read_joints<Robot>(), goal = read_joints<Robot>();
        Scene scene = read_scene();
        bool ends_free = validate_motion<Robot, rake, 1>(start, start, scene) &&
                         validate_motion<Robot, rake, 1>(goal, goal, scene);
        double seconds = NAN, length = NAN;
        for (int run = 0; ends_free && run < 3; run++) {
            auto random = std::make_shared<vamp::rng::Halton<Robot>>();
            auto found =
                RRTC<Robot, rake, Robot::resolution>::solve(start, goal, scene, settings, random);
            if (found.path.empty())
                break;
            auto simple = simplify<Robot, rake, Robot::resolution>(found.path, scene, {}, random);
            seconds = std::fmin(seconds, 1e-9 * (found.nanoseconds + simple.nanoseconds));
            length = simple.path.cost();
        }
        std::cout << seconds << ' ' << length << '\n';
    }
}

} // namespace

int main(int count, char **words) {
    if (count == 2 && std::string(words[1]) == "ur5")
        plan_all<vamp::robots::UR5>(1.5);
    else
        plan_all<vamp::robots::Panda>(1);
    return std::cin ? 0 : 1;
}
