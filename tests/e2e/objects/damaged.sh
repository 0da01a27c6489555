#!/usr/bin/env bash
# A damaged archive is refused with its cause. A member that is no object only gives a warning.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

odd thin_archive
echo 'some notes' >notes.txt
ar rc mixed.a thin_archive/obj/alpha.o notes.txt
breakdown mixed.a section
expect_equal "$(row file '[unreadable members]')" 11
expect_text out.json 'notes.txt: is not an object file'

head -c 3000 mixed.a >short.a
expect_status 2 sizeprof short.a --by kind
expect_text stderr 'cut short'
head -c 3000 thin_archive/obj/alpha.o >short.o
expect_status 2 sizeprof short.o --by kind
expect_text stderr 'short.o: '

rm thin_archive/obj/beta.o
expect_status 2 sizeprof thin_archive/thin.a --by kind
expect_text stderr 'obj/beta.o: No such file'
mkfifo thin_archive/obj/beta.o
expect_status 2 sizeprof thin_archive/thin.a --by kind
expect_text stderr 'not a regular file'
