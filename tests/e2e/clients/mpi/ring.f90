! Passes arrays round the ranks from OpenACC's device memory, through two of Fortran's bindings.
subroutine add_up(values, n)
  use mpi
  integer :: n, values(n), error
  call MPI_Allreduce(MPI_IN_PLACE, values, n, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
end subroutine

program ring
  use mpi_f08
  implicit none
  integer, parameter :: n = 32
  integer :: mine(n), theirs(n), rank, ranks, i
  type(MPI_Request) :: request

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  !$acc data create(mine) copyout(theirs)
  !$acc parallel loop
  do i = 1, n
    mine(i) = i * (rank + 1)
  end do
  !$acc host_data use_device(mine, theirs)
  call MPI_Irecv(theirs, n, MPI_INTEGER, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, request)
  call MPI_Send(mine, n, MPI_INTEGER, mod(rank + 1, ranks), 0, MPI_COMM_WORLD)
  call MPI_Wait(request, MPI_STATUS_IGNORE)
  call add_up(theirs, n)
  !$acc end host_data
  !$acc end data
  if (rank == 0) print '(I0)', sum(theirs)
  call MPI_Finalize()
end program
