#!/usr/bin/env bash
# Builds a release tarball as a meson subproject, installs that build, moves the tree, and uses it.
# shellcheck source=tests/common.sh
. "$(dirname "$0")/common.sh"
export GIT_AUTHOR_NAME=test GIT_AUTHOR_EMAIL=test@example.org GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=test@example.org

mkdir repository
tar -C "$source" --exclude='./build*' --exclude=.git --exclude=node_modules -cf - . | tar -C repository -xf -
git -C repository init -q
git -C repository add -A
git -C repository commit -qm Snapshot
meson setup repository/build repository >/dev/null
meson dist -C repository/build --no-tests >/dev/null

mkdir -p outer/subprojects/packagefiles
cp repository/build/meson-dist/cubesim-*.tar.xz outer/subprojects/packagefiles
cp "$source/examples/embed.c" outer
tarball=$(ls outer/subprojects/packagefiles)
cat >outer/subprojects/cubesim.wrap <<END
[wrap-file]
directory = ${tarball%.tar.xz}
source_filename = $tarball
[provide]
dependency_names = cubesim
END
echo "project('outer', 'c')
executable('embed', 'embed.c', dependencies: dependency('cubesim'))" >outer/meson.build
meson setup outer/build outer --force-fallback-for cubesim --prefix "$PWD/first prefix" --libdir lib -Dbuildtype=plain >/dev/null
meson install -C outer/build >/dev/null
expect 0 'base 2 takes 123' outer/build/embed
rm -rf outer
mv 'first prefix' prefix

export PATH="$PWD/prefix/bin:$PATH" PKG_CONFIG_PATH="$PWD/prefix/lib/pkgconfig"
test -s prefix/share/man/man1/cubesim.1
expect 0 ',ok,' cubesim run prefix/share/cubesim/configs/dgx1.json
read -ra flags < <(pkg-config --define-prefix --cflags --libs cubesim)
read -ra private < <(pkg-config --define-prefix --static --libs cubesim | sed 's/-lcubesim/-l:libcubesim.a/')

for header in prefix/include/cubesim/*.h; do # none includes a header that is not installed
    cc -E -Iprefix/include "$header" >/dev/null
done

cc -shared -fPIC "$source/examples/chain.c" "${flags[@]}" -o chain.so
cc -shared -fPIC "$source/examples/star.c" "${flags[@]}" -o star.so
cc "$source/examples/embed.c" "${flags[@]}" -Wl,-rpath,"$PWD/prefix/lib" -o embed
cc "$source/examples/embed.c" -Iprefix/include "${private[@]}" -o embed-static
expect 0 'base 4 takes 51' ./embed # 3 x 10 + 21
expect 0 'base 8 takes 29' ./embed-static
expect 0 ',ok,77,' cubesim run --plugin chain.so --plugin star.so topology=star rays=4 algorithm=broadcast/chain # 1 + 3 x 2 hops
