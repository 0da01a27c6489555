# The seed of go_table.c: a table of two functions as Go 1.20 lays it out, and the record that points to it.
    .data
header:
    .long 0xfffffff1
    .byte 0, 0, 1, 8
names:
    .asciz "main.f", "main.g"
    .balign 8
functions: # The index, and then the descriptions.
    .long 0, 1f - functions, 16, 2f - functions, 32, 0
1:  .long 0, 0
2:  .long 16, 7
record:
    .quad header, names, 14, 14
    .fill 9, 8
    .quad functions, record - functions, record - functions
    .quad functions, 3, 3, 0, text, text + 32, text
text:
    .fill 32
