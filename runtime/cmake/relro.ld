/* Adds to GNU ld's own script. The loader protects whole pages, so RELRO must end on a page boundary. GNU ld
   moves it up to one, which pads the file by as much as 64 KiB. This leaves it right after the constants and
   fills its last page in memory only, as lld does:

       in the file    | code, constants, relro                 (| is a page boundary)
       in memory      | code, constants ...... | ............. relro, zeros |                                */
SECTIONS {
  HIDDEN(relro_start = ALIGN(CONSTANT(MAXPAGESIZE)) + . % CONSTANT(MAXPAGESIZE));
} INSERT AFTER .eh_frame;

SECTIONS {
  . = MAX(., relro_start);
} INSERT AFTER .tbss;

SECTIONS {
  .relro_padding (NOLOAD) : { . = ALIGN(CONSTANT(MAXPAGESIZE)); }
} INSERT AFTER .got;
