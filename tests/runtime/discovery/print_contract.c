/* Prints the text of the contract that its argument names, from whichever libridl it is run with.
 */
#include <ridl/ridl.h>

#include <stdio.h>

int main(int count, char **arguments)
{
    const ridl_contract *contract;
    if (ridl_contract_load(NULL, arguments[count - 1], NULL, &contract) != RIDL_OK) {
        puts(ridl_last_error());
        return 1;
    }
    for (const char *const *piece = contract->text; *piece; piece++)
        fputs(*piece, stdout);
    ridl_contract_free(contract);
    return 0;
}
