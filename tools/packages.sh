# shellcheck shell=bash
# install_packages LIST...: installs what is missing of the lists in tools/packages.
install_packages() {
    local lists list package missing=() as_root=()
    lists=$(dirname "${BASH_SOURCE[0]}")/packages
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian or Ubuntu: install the equivalents of $lists/build.txt yourself." >&2
        return
    fi
    for list; do
        while read -r package; do
            [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
                missing+=("$package")
        done <"$lists/$list.txt"
    done
    [[ ${#missing[@]} -gt 0 ]] || return 0
    echo "Installing: ${missing[*]}" >&2
    [[ $EUID -eq 0 ]] || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}
